## The exercises' suites are compiled by the judge, so a learner's file is no prerequisite of
## anything: one that does not compile fails its own test and no other.
EXERCISE_TESTS = %D%/reference.sh %D%/learner.sh
EXTRA_DIST += $(EXERCISE_TESTS) %D%/proofs.sh
SLOW_TESTS += %D%/proofs.sh
TESTS += $(EXERCISE_TESTS)

if IS_HANDOUT
CHECK_FLAGS = TESTS=%D%/learner.sh check_PROGRAMS= check_LIBRARIES=
endif

## `make check` ends with the score, whether or not a test failed. EXERCISES and SUBMISSION reach
## the recipe through the environment, so that no character in them is special.
## Automake's rule runs `$(MAKE) $(AM_MAKEFLAGS) check-am` and cannot be replaced, so this steers it
## to the rule below.
check: private AM_MAKEFLAGS = --no-print-directory check-course && true
.PHONY: check-course
check-course: all
	@if test -n "$$SUBMISSION"; then \
	  ./warpschool grade --student "$$SUBMISSION" $${EXERCISES:+--exercises "$$EXERCISES"}; \
	elif test -n "$$EXERCISES"; then \
	  ./warpschool check "$$EXERCISES"; \
	else \
	  $(MAKE) $(AM_MAKEFLAGS) --no-print-directory check-am $(CHECK_FLAGS); status=$$?; \
	  ./warpschool list --score; exit $$status; \
	fi
