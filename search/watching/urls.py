from django.urls import path

from search.watching import views

urlpatterns = [
    path("watches/", views.watch_list, name="watches"),
    path("watches/<slug:public_id>/", views.watch_detail, name="watch"),
    path("watches/<slug:public_id>/run/", views.run_watch, name="run-watch"),
    path("watches/<slug:public_id>/delete/", views.delete_watch, name="delete-watch"),
]
