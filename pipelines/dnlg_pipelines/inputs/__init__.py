"""Every job's first stages: files become rows, trees and parses."""
