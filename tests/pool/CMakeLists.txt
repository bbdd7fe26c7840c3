gamewire_test(buffers LINK gamewire::pool)
gamewire_test(objects LINK gamewire::pool)
