load_from:
  - python_module: climate_pipeline.definitions
