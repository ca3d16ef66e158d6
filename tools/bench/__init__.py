"""TPC-H on jaldi and its peers, side by side."""
