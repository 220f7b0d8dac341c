"""Every model, behind one protocol, and the one way in which all of them are fitted."""
