"""The review of a ticket by another vendor's harness."""
