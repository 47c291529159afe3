A[] Bell.x > 2 imply count() == 0
E<> count() == 2
A[] Sleeper(0).up imply Sleeper(1).up
A<> Sleeper(0).up
