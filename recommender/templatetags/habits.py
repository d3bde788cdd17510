from django import template

from recommender.habits.main_button import main_button

register = template.Library()
register.simple_tag(main_button)
