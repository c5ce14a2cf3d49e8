# A game's own project, not a part of Fenceline's build: see build-aux/check-install.
project('game', 'c', default_options: ['buildtype=plain'])

executable('game', 'game.c', dependencies: dependency('fenceline-trace'))
