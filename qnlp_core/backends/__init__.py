"""Where circuits run: exactly, by sampling, on emulators, or on Quantinuum devices."""
