"""What the sessions used: tokens, and an estimate at list prices."""
