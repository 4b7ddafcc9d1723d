cat > /dev/null
echo "Nothing to add."
