"""What the reviews are about: finding the themes of complaints and praise, and counting them."""
