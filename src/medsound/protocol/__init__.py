"""Who is trained on and who is tested, and the rules that fitting and evaluation share."""
