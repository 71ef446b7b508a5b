from assetpilot.cli.main import main

main()
