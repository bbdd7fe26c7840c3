gamewire_test(basics)
