// The gate is down whenever a train crosses.
A[] (exists (i : track) Train(i).crossing) imply Gate.down

// All the trains can cross at once.
E<> forall (i : track) Train(i).crossing

A[] not deadlock

// A train that comes near gets across.
Train(0).near --> Train(0).crossing

// False: trains may follow each other so closely that the road is never free again.
Gate.down --> Gate.up

// How long can a train have been near before the gate is down?
sup{Train(0).near && !Gate.down}: Train(0).x
