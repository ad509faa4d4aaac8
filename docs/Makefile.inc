## The manual.
