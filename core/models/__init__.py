"""The models that read reviews. Import the module you need: several of them load torch."""
