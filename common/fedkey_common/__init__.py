"""What every package needs: the error shown to users, safe writes and run folders."""
