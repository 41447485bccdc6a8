"""The SMART-PC network and its losses. All but config.py import torch."""
