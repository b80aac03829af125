"""The review of a ticket or a branch by another vendor's harness."""
