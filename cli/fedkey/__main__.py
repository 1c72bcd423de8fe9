from fedkey.main import main

main()
