"""The routes under /api, with one module for each subject. `api/routing.py` lists them."""
