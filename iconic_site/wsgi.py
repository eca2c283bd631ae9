from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

application = get_wsgi_application()
# Load every view now, so that no visitor waits for imports.
get_resolver().check()
get_resolver("iconic_site.api.endpoints").check()
