"""What gets a visual word, and how words are scored: keypoints, or the regions of Hao and Kamata's HS-BoF."""
