"""From a user's table or folder, COUGHVID or the demo, to one table of recordings."""
