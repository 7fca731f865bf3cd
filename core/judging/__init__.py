"""What people decide: verdicts, agreement, the estimate, and following an earlier audit."""
