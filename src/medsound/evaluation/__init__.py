"""Metrics, intervals, calibration, confounding and disentanglement."""
