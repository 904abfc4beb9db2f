"""What related exercises share."""
