"""Reading and writing the files that labs keep."""
