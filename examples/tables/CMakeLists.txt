gamewire_add_tables(shop SOURCES sheets OPTIONS --quiet)
gamewire_program(example_tables main.c LINK shop)
