"""The cough detector's data and network, for train_detector.py and segmentation.py."""
