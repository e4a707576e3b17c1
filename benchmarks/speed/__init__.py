"""Speed beside other engines, through each interface, and at scale. Needs Linux."""
