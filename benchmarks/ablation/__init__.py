"""What each part of a search adds, and each part of the deromanizer."""
