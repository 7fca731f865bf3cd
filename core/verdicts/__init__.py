"""What people decide: verdicts, agreement, the sample, and following an earlier audit."""
