"""What builder does for the person, one folder per habit. Standard library only."""
