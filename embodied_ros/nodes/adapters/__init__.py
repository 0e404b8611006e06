"""The peers that a robot file can choose. Their message packages are imported only once chosen."""
