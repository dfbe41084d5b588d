from roundtrip.cli.main import main

main()
