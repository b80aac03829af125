"""What each destructive command aims at."""
