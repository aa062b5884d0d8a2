"""What a student has to do next, and what waits for staff."""
