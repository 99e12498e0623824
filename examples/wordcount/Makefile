# A small project with the usual reasons for a slow build. scripts/demo profiles it.
CXXFLAGS = -std=c++17 -O2
OBJECTS = main.o count.o rank.o print.o

wordcount: $(OBJECTS)
	$(CXX) $(OBJECTS) -o $@

$(OBJECTS): text.h wordcount.h
