"""Ranking a camera's tracks by how unlike its others they are."""
