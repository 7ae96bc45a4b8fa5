"""What is seen in a photo: SIFT keypoints and their visual words, and the learned model's vector."""
