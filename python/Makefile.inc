## The hooks of `warpschool exec`, and the notebook extension. They are installed as they are here.
pythonhookdir = $(pkgdatadir)/python
dist_pythonhook_DATA = %D%/pyproject.toml %D%/sitecustomize.py
pythonextensiondir = $(pythonhookdir)/warpschool
dist_pythonextension_DATA = %D%/warpschool/__init__.py %D%/warpschool/notebook.py
pythonclientdir = $(pythonextensiondir)/hooks
dist_pythonclient_DATA = %D%/warpschool/hooks/__init__.py %D%/warpschool/hooks/clients.py \
	%D%/warpschool/hooks/clock.py %D%/warpschool/hooks/sources.py %D%/warpschool/hooks/standin.py

.PHONY: uninstall-python-caches
uninstall-local: uninstall-python-caches
uninstall-python-caches:
	for folder in "$(pythonhookdir)" "$(pythonextensiondir)" "$(pythonclientdir)"; do \
	  rm -rf "$(DESTDIR)$$folder/__pycache__"; done
