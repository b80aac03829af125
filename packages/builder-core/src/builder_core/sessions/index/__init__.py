"""The indexes of transcripts. They hold only what can be made again."""
