from tabrl.cli import main

main()
