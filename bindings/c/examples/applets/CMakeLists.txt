cmake_minimum_required(VERSION 3.21)
project(applets C)

find_package(kikori 0.1 REQUIRED)

# A module that needs nothing else is only listed.
set(KIKORI_APPLETS Tone.hs)

kikori_add_applet(Meter.hs SOURCES search.c ARGUMENTS "first take.txt")
