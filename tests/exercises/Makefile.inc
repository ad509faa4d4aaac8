## A Check suite for each exercise.
