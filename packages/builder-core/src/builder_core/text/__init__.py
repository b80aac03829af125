"""Text in and out: JSON, quoting, masking, managed blocks and tables."""
