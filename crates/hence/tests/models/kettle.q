E<> Kettle.boiled && cups == 1
A[] Kettle.boiled imply since > 3
E<> Kettle.boiled && since <= 3
A<> Kettle.boiled
sup{Kettle.heating}: Kettle.x, since, cups
inf{cups == 1}: since
Pr[<= 10](<> Kettle.boiled)
