"""Admission: nobody enters a narrow place without a booking of its whole way through."""
