from climate_pipeline.cli import main

main()
