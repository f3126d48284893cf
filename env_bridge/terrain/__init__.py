"""Ground that is not level: courses of boxes, and quick look-ups on them."""
