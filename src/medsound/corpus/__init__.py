"""COUGHVID, a user's table or the demo, to one table of recordings and its folds."""
